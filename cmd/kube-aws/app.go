package main

import (
	"bufio"
	"context"
	"io"

	"github.com/kubeaws/kube-aws/internal/ui"
)

// app is what every command shares: its streams and the common flags.
type app struct {
	ctx context.Context
	// Results go to stdout; progress, findings and questions to stderr.
	stdout, stderr io.Writer
	stdin          *bufio.Reader
	// interactive says that a person is there to answer questions.
	interactive bool

	configPath string
	overrides  []string
	silent     bool
	verbose    bool
	color      bool

	profile  string
	awsDebug bool
	format   outputFormat
	yes      bool

	// progress is set once a command has connected to AWS.
	progress *ui.Progress
}

func newApp(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{
		ctx:         ctx,
		stdout:      stdout,
		stderr:      stderr,
		stdin:       bufio.NewReader(stdin),
		interactive: ui.IsTerminal(stdin) && ui.IsTerminal(stderr),
		format:      formatText,
	}
}
