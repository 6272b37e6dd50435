package safefile

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// ErrTooLarge is the error of input that is over its limit.
var ErrTooLarge = errors.New("the input is over its limit")

// ReadAtMost reads r to its end. It refuses a file of more than limit bytes unread, and
// a stream without holding much more than that.
func ReadAtMost(r io.Reader, limit int64) ([]byte, error) {
	size := int64(4 << 10)
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			if info.Size() > limit {
				return nil, ErrTooLarge
			}
			size = info.Size() + 1 // One more shows the end.
		}
	}
	var chunks [][]byte
	for total := int64(0); total <= limit; size = min(2*size, 4<<20) {
		chunk := make([]byte, min(size, limit+1-total))
		n, err := io.ReadFull(r, chunk)
		chunks, total = append(chunks, chunk[:n]), total+int64(n)
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case len(chunks) == 1:
			return chunks[0], nil
		default:
			return bytes.Join(chunks, nil), nil
		}
	}
	return nil, ErrTooLarge
}

// IsFolder reports whether path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
