package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most bytes in a YAML file.
const MaxSize = 64 << 10

// CheckRegular refuses a pipe or a device, which could keep its reader waiting.
func CheckRegular(file string) error {
	info, err := os.Stat(file)
	if err != nil {
		return fmt.Errorf("%s: %w", file, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s: not a regular file", file)
	}
	return nil
}

// ReadText reads a file of at most limit bytes, in UTF-8 or with a byte order mark.
func ReadText(files fs.FS, name string, limit int) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return Decode(file, limit)
}

// Decode is ReadText for what is already open.
func Decode(source io.Reader, limit int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(text) > limit {
		return "", fmt.Errorf("larger than the limit of %d KiB", limit>>10)
	}
	return string(text), err
}
