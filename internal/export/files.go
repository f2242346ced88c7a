package export

import (
	"io"
	"os"
	"slices"
	"strings"
)

// The files of a module, and the directory that holds its children.
const (
	mainFile        = "main.tf"
	variablesFile   = "variables.tf"
	outputsFile     = "outputs.tf"
	versionsFile    = "versions.tf"
	providersFile   = "providers.tf"
	migrationsFile  = "migrations.tf"
	environmentFile = "environment.tf"
	modulesDir      = "modules"
)

var fileNames = []string{mainFile, variablesFile, outputsFile, versionsFile, providersFile, migrationsFile, environmentFile}

// besideIncluded is the name of a file in a directory that also holds included ones. The settings override theirs, and so sort last.
func besideIncluded(name string) string {
	if name == versionsFile {
		return "zz_corbel_override.tf"
	}
	return "corbel_" + name
}

func isExportName(name string) bool {
	return slices.ContainsFunc(fileNames, func(own string) bool { return name == own || name == besideIncluded(own) })
}

// header starts each exported file. It is how a later export knows its own
// files, and names the path so that a copy made by the user is not one of them.
func header(path string) string {
	return "# Corbel generated " + path + ". Change the Go program, not this file."
}

// assemble joins the sections that are not empty with blank lines.
func assemble(header string, sections []string) string {
	var text strings.Builder
	text.WriteString(header)
	for _, section := range sections {
		if section != "" {
			text.WriteString("\n\n")
			text.WriteString(section)
		}
	}
	text.WriteString("\n")
	return text.String()
}

// opening returns a file's first bytes, of which there are at least length unless the file is shorter.
func opening(path string, length int) (string, error) {
	const byteOrderMark = "\ufeff"
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, int64(len(byteOrderMark)+length)))
	return strings.TrimPrefix(string(start), byteOrderMark), err
}
