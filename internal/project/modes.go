package project

import (
	"io/fs"
	"os"
	"path/filepath"
)

const (
	publicFile fs.FileMode = 0o644
	secretFile fs.FileMode = 0o600
	publicDir  fs.FileMode = 0o755
	secretDir  fs.FileMode = 0o700
)

func makeSecretDir(dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), publicDir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, secretDir); err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || info.Mode().Perm() == secretDir {
		return err
	}
	return os.Chmod(dir, secretDir)
}
