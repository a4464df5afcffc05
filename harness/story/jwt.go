package story

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/go-jose/go-jose/v4"
)

// signJWT adds no typ and no iat, since Tines adds neither.
func signJWT(in invocation) (any, error) {
	algorithm, options := "RS256", &jose.SignerOptions{}
	if len(in.args) > 2 {
		algorithm = text(in.args[2])
	}
	if len(in.args) > 3 {
		headers, ok := in.args[3].(Object)
		if !ok {
			return nil, errors.New("the headers must be an object")
		}
		for name, value := range headers {
			options.WithHeader(jose.HeaderKey(name), value)
		}
	}
	key, err := signingKey(algorithm, []byte(text(in.args[1])))
	if err != nil {
		return nil, err
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(algorithm), Key: key}, options)
	if err != nil {
		return nil, err
	}
	signed, err := signer.Sign([]byte(toJSON(in.args[0])))
	if err != nil {
		return nil, err
	}
	return signed.CompactSerialize()
}

func signingKey(algorithm string, key []byte) (any, error) {
	switch {
	case strings.HasPrefix(algorithm, "HS"):
		return key, nil
	case !strings.HasPrefix(algorithm, "RS") && !strings.HasPrefix(algorithm, "ES"):
		return nil, fmt.Errorf("unknown algorithm %s", algorithm)
	}
	block, _ := pem.Decode(key)
	if block == nil {
		return nil, errors.New("the key is not PEM")
	}
	return x509.ParsePKCS8PrivateKey(block.Bytes)
}
