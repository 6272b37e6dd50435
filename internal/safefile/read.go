package safefile

import (
	"bytes"
	"errors"
	"io"
	"os"
)

// ErrTooLarge is the error of input that is over its limit.
var ErrTooLarge = errors.New("the input is larger than the size limit")

// ReadAll is [io.ReadAll] with a limit, over which a file is refused unread.
func ReadAll(r io.Reader, limit int64) (data []byte, err error) {
	switch size, limited := sizeOf(r), io.LimitReader(r, limit+1); {
	case size > limit:
		return nil, ErrTooLarge
	case size > 0: // Not knowing the size, io.ReadAll would hold the file twice.
		buf := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = buf.ReadFrom(limited)
		data = buf.Bytes()
	default:
		data, err = io.ReadAll(limited)
	}
	if int64(len(data)) > limit {
		return nil, ErrTooLarge
	}
	return data, err
}

// sizeOf returns the size of a regular file, and 0 for any other reader.
func sizeOf(r io.Reader) int64 {
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

// IsFolder reports whether path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
