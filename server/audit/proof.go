package audit

import (
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"
)

// tileProof is the hashes of up to TileWidth consecutive events, and the path
// from their root to a checkpoint's. Since it comes before those events, each
// is proved as it is read, and a false one is known by its place.
//
// The tree over the tiles' roots is itself an RFC 6962 tree with the same root,
// so the path is an ordinary inclusion proof.
type tileProof struct {
	Index  int64            `json:"index"`
	Leaves []byte           `json:"leaves"`
	Path   tlog.RecordProof `json:"path"`
}

func tileOf(seq int64) int64 { return (seq - 1) / TileWidth }

func widthOf(index, size int64) int { return int(min(TileWidth, size-index*TileWidth)) }

func (t *Tree) prove(index int64) (*tileProof, error) {
	width := widthOf(index, t.size)
	leaves, err := t.tile(TileID{Index: index}, width)
	if err != nil {
		return nil, err
	}
	path, err := tlog.ProveRecord(t.size, index*TileWidth, tlog.HashReaderFunc(t.hashes))
	if err != nil {
		return nil, err
	}
	// The path of the tile's first event, less the steps within the tile.
	return &tileProof{Index: index, Leaves: leaves, Path: path[bits.Len(uint(width-1)):]}, nil
}

func (p *tileProof) leadsTo(c Checkpoint) bool {
	tiles := (c.Size + TileWidth - 1) / TileWidth
	return p.Index >= 0 && p.Index < tiles && len(p.Leaves) == widthOf(p.Index, c.Size)*tlog.HashSize &&
		tlog.CheckRecord(p.Path, tiles, c.Root, p.Index, rootOf(p.Leaves)) == nil
}

// leaf returns the hash of an event in the tile.
func (p *tileProof) leaf(seq int64) tlog.Hash {
	return tlog.Hash(p.Leaves[(seq-1)%TileWidth*tlog.HashSize:])
}

// rootAt returns the root that a log of this size had when seq, which is in
// the tile, was its last event. That takes only the left turns of the path.
func (p *tileProof) rootAt(seq, size int64) tlog.Hash {
	root := rootOf(p.Leaves[:(seq-p.Index*TileWidth)*tlog.HashSize])
	path := p.Path
	for node, last := p.Index, tileOf(size); last > 0; node, last = node/2, last/2 {
		switch {
		case node%2 == 1:
			root, path = tlog.NodeHash(path[0], root), path[1:]
		case node < last:
			path = path[1:]
		}
	}
	return root
}
