package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubeaws/kube-aws/internal/ui"
	"github.com/kubeaws/kube-aws/pkg/config"
)

// style colours text for w when it is a terminal or --color asks, unless
// NO_COLOR is set.
func (a *app) style(w io.Writer) ui.Style {
	return ui.Style{Color: a.color || os.Getenv("NO_COLOR") == "" && ui.IsTerminal(w)}
}

// notef writes a line of progress, unless --silent is given.
func (a *app) notef(format string, args ...any) {
	if !a.silent {
		fmt.Fprintf(a.stderr, format+"\n", args...)
	}
}

// warnf writes a warning, which --silent does not hide.
func (a *app) warnf(format string, args ...any) {
	fmt.Fprintln(a.stderr, a.style(a.stderr).Warn("warning:"), fmt.Sprintf(format, args...))
}

// printFindings writes findings to stderr, even under --silent.
func (a *app) printFindings(findings config.Findings) {
	for _, finding := range findings {
		fmt.Fprintln(a.stderr, finding)
	}
}

// addOutputFlag gives a command that calls report its --output.
func (a *app) addOutputFlag(cmd *cobra.Command) {
	cmd.Flags().VarP(&a.format, "output", "o", "text or json")
}

// report writes a result: value under --output json, and otherwise what text writes.
func (a *app) report(value any, text func(w io.Writer)) error {
	if a.format == formatText {
		buffered := bufio.NewWriter(a.stdout)
		text(buffered)
		return buffered.Flush()
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// outputFormat is the value of --output.
type outputFormat string

const (
	formatText outputFormat = "text"
	formatJSON outputFormat = "json"
)

func (f *outputFormat) String() string { return string(*f) }

func (f *outputFormat) Type() string { return "format" }

func (f *outputFormat) Set(value string) error {
	if value != string(formatText) && value != string(formatJSON) {
		return errors.New("the formats are text and json")
	}
	*f = outputFormat(value)
	return nil
}
