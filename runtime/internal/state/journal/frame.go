// Package journal is the log of a run's changes to a state.
//
// A journal is the line "corbel journal 1" and then records, one to a line:
//
//	CHECKSUM LENGTH [ENTRY,ENTRY,...]
//
// Both numbers have eight hexadecimal digits. The CRC-32C runs on from one
// record's JSON to the next, so a missing record shows too. Each durable write
// is one record, which counts wholly or not at all; only the last can be torn.
package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"sync"
)

// MaxSize limits a journal.
const MaxSize int64 = 4 << 30

// ErrTooLarge is the error of a journal past MaxSize.
var ErrTooLarge = fmt.Errorf("the journal is larger than the limit of %d GiB", MaxSize>>30)

const (
	signature = "corbel journal "
	version   = "1"
	firstLine = signature + version + "\n"
	// encryptedLine takes the place of firstLine.
	encryptedLine = signature + version + " encrypted\n"
	prefixSize    = len("00000000 00000000 ")
)

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

func isEncrypted(data []byte) bool { return bytes.HasPrefix(data, []byte(signature+version+" ")) }

// frame appends a record to out, and returns its checksum too.
func frame(out []byte, previous uint32, payload []byte) ([]byte, uint32) {
	sum := crc32.Update(previous, castagnoli(), payload)
	return fmt.Appendf(out, "%08x %08x %s\n", sum, len(payload), payload), sum
}

// payloads returns the content of each whole record.
func payloads(data []byte) ([][]byte, error) {
	// After a power cut, a file may have its new length but zeros for content.
	data = bytes.TrimRight(data, "\x00")
	first := []byte(firstLine)
	if isEncrypted(data) {
		first = []byte(encryptedLine)
	}
	if bytes.HasPrefix(first, data) {
		return nil, nil
	}
	rest, ok := bytes.CutPrefix(data, first)
	if !ok {
		return nil, foreign(data)
	}
	var records [][]byte
	var previous uint32
	for len(rest) > 0 {
		line, after, whole := bytes.Cut(rest, []byte("\n"))
		sum, length, payload := split(line)
		if whole && length == len(payload) && sum == crc32.Update(previous, castagnoli(), payload) {
			records, previous, rest = append(records, payload), sum, after
			continue
		}
		if len(after) > 0 || !torn(whole, length, payload) {
			return nil, fmt.Errorf("the journal is damaged: line %d does not match its checksum", len(records)+2)
		}
		break
	}
	return records, nil
}

// torn reports whether an unfinished write explains a bad last line: it is cut
// short, or has a hole. A finished one may have been acknowledged, so it is not dropped.
func torn(whole bool, length int, payload []byte) bool {
	overrun := length >= 0 && len(payload) > length
	return !overrun && (!whole || length == holed || bytes.IndexByte(payload, 0) >= 0)
}

// What split gives for a length that it cannot read.
const (
	garbled = -1
	holed   = -2
)

func split(line []byte) (sum uint32, length int, payload []byte) {
	prefix := line[:min(len(line), prefixSize)]
	if bytes.IndexByte(prefix, 0) >= 0 {
		return 0, holed, nil
	}
	if len(prefix) < prefixSize || prefix[8] != ' ' || prefix[17] != ' ' {
		return 0, garbled, nil
	}
	checksum, sumErr := strconv.ParseUint(string(prefix[:8]), 16, 32)
	size, sizeErr := strconv.ParseUint(string(prefix[9:17]), 16, 31)
	if sumErr != nil || sizeErr != nil {
		return 0, garbled, nil
	}
	return uint32(checksum), int(size), line[prefixSize:]
}

func foreign(data []byte) error {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	found, ok := bytes.CutPrefix(line, []byte(signature))
	switch {
	case !ok:
		return errors.New("the journal is damaged: it does not start as one")
	case bytes.HasSuffix(found, []byte("\r")):
		return errors.New("the journal is damaged: its line endings were changed to CRLF")
	}
	return fmt.Errorf("the journal has format version %.20q, and this Corbel reads version %s; "+
		"recover with the release that wrote it", found, version)
}
