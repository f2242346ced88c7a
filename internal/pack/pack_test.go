package pack

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// sample mixes noise, skewed letters and repeats, at sizes around the window's edges.
func sample(seed uint64) []byte {
	r := rand.NewPCG(seed, 0)
	below := func(n int) int { return int(r.Uint64() % uint64(n)) }
	size := []int{int(seed / 5), below(3000), 2*maxDistance - 300 + below(600), 3 * maxDistance, below(250_000)}[seed%5]
	letters, repeats, skewed := 1+below(256), below(4), below(3) == 0
	var content []byte
	for len(content) < size {
		if len(content) > 0 && below(4) < repeats {
			distance := min(len(content), []int{1 + below(8), 1 + below(6000), maxDistance - 300 + below(310)}[below(3)])
			for range below([]int{8, 40, 600}[below(3)]) {
				content = append(content, content[len(content)-distance])
			}
			continue
		}
		for range 1 + below(50) {
			letter := below(letters)
			if skewed {
				letter >>= below(8)
			} else if seed%7 == 0 {
				letter = below(256)
			}
			content = append(content, byte(letter))
		}
	}
	return content[:size]
}

func TestGzipNeverChanges(t *testing.T) {
	sum := sha256.New()
	for seed := range uint64(60) {
		sum.Write(Gzip(sample(seed)))
	}
	require.Equal(t, "447c85992d7c857bccceb52c95dd4bce5c88fc38c776d9424279003ad80e22d4", fmt.Sprintf("%x", sum.Sum(nil)))
}

func TestZipNeverChanges(t *testing.T) {
	files := []File{{Name: "lib/é.py", Content: sample(4)}, {Name: "bootstrap", Content: []byte("#!/bin/sh\n"), Executable: true}, {Name: "empty"}}
	archive, err := Zip(files)
	require.NoError(t, err)
	require.Equal(t, "95d3f92a8cc2d861bb517ed45d2a7ae6f76f19445b16913e8691d723e86a06a0", fmt.Sprintf("%x", sha256.Sum256(archive)))

	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	for _, file := range files {
		content, err := fs.ReadFile(reader, file.Name)
		require.NoError(t, err)
		require.Equal(t, string(file.Content), string(content))
	}
	require.Equal(t, "-rwxr-xr-x bootstrap 1980-01-01", fmt.Sprint(reader.File[0].Mode(), " ", reader.File[0].Name, " ", reader.File[0].Modified.Format("2006-01-02")))

	_, err = Zip([]File{{Name: "../a"}})
	require.ErrorContains(t, err, "cannot name")
	_, err = Zip([]File{{Name: "a"}, {Name: "a"}})
	require.ErrorContains(t, err, "twice")
}
