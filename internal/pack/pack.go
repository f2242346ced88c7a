// Package pack compresses to bytes that never change. Compressed bytes end up in attributes, where
// a different spelling of the same content replaces an object, and Go's encoder differs between releases.
//
// The encoder makes the choices that Go's made at its default level up to 1.26, so its output is also
// that of OpenTofu 1.11. Each limit and tie-break in this package is part of that format: improve none.
package pack

import (
	"encoding/binary"
	"hash/crc32"
)

// Gzip compresses content as Terraform's base64gzip does, which flushes the stream before it ends it.
func Gzip(content []byte) []byte {
	const methodDeflate, unknownSystem = 8, 255
	w := bitWriter{bytes: []byte{0x1f, 0x8b, methodDeflate, 0, 0, 0, 0, 0, 0, unknownSystem}}
	compress(&w, content)
	w.stored(nil, false)
	w.stored(nil, true)
	packed := binary.LittleEndian.AppendUint32(w.bytes, crc32.ChecksumIEEE(content))
	return binary.LittleEndian.AppendUint32(packed, uint32(len(content)))
}

// deflate returns a whole stream in the format of RFC 1951.
func deflate(content []byte) []byte {
	var w bitWriter
	compress(&w, content)
	w.stored(nil, true)
	return w.bytes
}

// bitWriter fills each byte from its lowest bit.
type bitWriter struct {
	bytes   []byte
	pending uint32
	count   int
}

func (w *bitWriter) put(value, width int) {
	w.pending |= uint32(value) << w.count
	for w.count += width; w.count >= 8; w.count -= 8 {
		w.bytes, w.pending = append(w.bytes, byte(w.pending)), w.pending>>8
	}
}

// stored writes a block that is not compressed.
func (w *bitWriter) stored(content []byte, last bool) {
	header := 0
	if last {
		header = 1
	}
	w.put(header, 3)
	w.put(0, -w.count&7)
	w.put(len(content), 16)
	w.put(len(content)^0xffff, 16)
	w.bytes = append(w.bytes, content...)
}
