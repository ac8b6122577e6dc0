package compile_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/kubeaws/kube-aws/pkg/compile"
)

func TestSaveKeepsWhatWasCompiled(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	first, err := compile.Compile(filepath.Join(dir, "before.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if err := first.Save(); err != nil {
		t.Fatal(err)
	}
	for _, file := range first.Files {
		if saved, err := os.ReadFile(filepath.Join(dir, "out", file.Path)); !bytes.Equal(saved, file.Body) {
			t.Errorf("out/%s is not as compiled: %v", file.Path, err)
		}
	}
	second, err := compile.Compile(filepath.Join(dir, "before.yaml"))
	if err != nil || !reflect.DeepEqual(first.Files, second.Files) {
		t.Errorf("the saved credentials and lock do not give the same files: %v", err)
	}
}
