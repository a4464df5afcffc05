package audit

import (
	"fmt"
	"math/bits"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

const (
	tileHeight = 8
	// TileWidth is how many hashes a full tile holds.
	TileWidth = 1 << tileHeight
	tileBytes = TileWidth * tlog.HashSize
	// cachedTiles is far more than one proof reads.
	cachedTiles = 64
)

// TileID names a tile. Level 0 holds the events' hashes, and each level above
// holds the roots of the full tiles below it.
type TileID struct {
	Level int
	Index int64
}

// Tiles is where a tree is kept. A tile only ever grows, so one that is read
// late still serves for an earlier size.
type Tiles interface {
	Tile(id TileID) ([]byte, error)
	PutTile(id TileID, hashes []byte) error
}

// Tree is a log's RFC 6962 Merkle tree, at one size.
type Tree struct {
	size  int64
	tiles Tiles
	cache map[TileID][]byte
}

// NewTree returns the tree of the first size events.
func NewTree(size int64, tiles Tiles) *Tree {
	return &Tree{size: size, tiles: tiles, cache: map[TileID][]byte{}}
}

// Size returns how many events the tree covers.
func (t *Tree) Size() int64 { return t.size }

// Root returns the hash that a checkpoint signs.
func (t *Tree) Root() (tlog.Hash, error) { return tlog.TreeHash(t.size, tlog.HashReaderFunc(t.hashes)) }

// Append adds events, given their leaf hashes end to end.
func (t *Tree) Append(leaves []byte) error {
	added := int64(len(leaves) / tlog.HashSize)
	for level, hashes := 0, leaves; len(hashes) > 0; level++ {
		var err error
		if hashes, err = t.extend(level, hashes); err != nil {
			return err
		}
	}
	t.size += added
	return nil
}

// extend adds hashes to a level, and returns the roots of the tiles that they fill.
func (t *Tree) extend(level int, hashes []byte) (roots []byte, err error) {
	count := t.size >> (level * tileHeight)
	id := TileID{Level: level, Index: count / TileWidth}
	edge, err := t.tile(id, int(count%TileWidth))
	if err != nil {
		return nil, err
	}
	for tile := range slices.Chunk(slices.Concat(edge, hashes), tileBytes) {
		if err := t.tiles.PutTile(id, tile); err != nil {
			return nil, err
		}
		t.remember(id, tile)
		if id.Index++; len(tile) == tileBytes {
			root := rootOf(tile)
			roots = append(roots, root[:]...)
		}
	}
	return roots, nil
}

// tile returns the first width hashes of a tile.
func (t *Tree) tile(id TileID, width int) (hashes []byte, err error) {
	if hashes = t.cache[id]; hashes == nil && width > 0 {
		if hashes, err = t.tiles.Tile(id); err != nil {
			return nil, err
		}
		t.remember(id, hashes)
	}
	if len(hashes) < width*tlog.HashSize {
		return nil, fmt.Errorf("the stored tree is damaged: tile %d of level %d is short", id.Index, id.Level)
	}
	return hashes[:width*tlog.HashSize], nil
}

func (t *Tree) remember(id TileID, hashes []byte) {
	if len(t.cache) == cachedTiles {
		clear(t.cache)
	}
	t.cache[id] = hashes
}

func (t *Tree) hashes(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		tile := tlog.TileForIndex(tileHeight, index)
		data, err := t.tile(TileID{Level: tile.L, Index: tile.N}, tile.W)
		if err != nil {
			return nil, err
		}
		if hashes[i], err = tlog.HashFromTile(tile, data, index); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}

// rootOf returns the root of the tree over one or more hashes.
func rootOf(hashes []byte) tlog.Hash {
	n := len(hashes) / tlog.HashSize
	if n == 1 {
		return tlog.Hash(hashes)
	}
	split := tlog.HashSize << (bits.Len(uint(n-1)) - 1)
	return tlog.NodeHash(rootOf(hashes[:split]), rootOf(hashes[split:]))
}
