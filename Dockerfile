# Untested: no Docker engine has built this. The image has no PostgreSQL, so it needs INTERLOCK_DATABASE_URL.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags='-s -w' -o /out/interlock ./cmd/interlock && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/interlock /usr/local/bin/interlock
COPY --from=build --chown=65532:65532 /out/data /var/lib/interlock
# The master key is made here, unless INTERLOCK_MASTER_KEY gives one.
VOLUME /var/lib/interlock
ENV INTERLOCK_DATA_DIR=/var/lib/interlock INTERLOCK_LISTEN=:8700
EXPOSE 8700
ENTRYPOINT ["interlock"]
CMD ["serve"]
