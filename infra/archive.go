package infra

import "io/fs"

// Archive packs a directory as a zip file, such as a Lambda function's code, and returns the
// file's path. A relative dir starts in the working directory.
//
// The bytes and the path depend on the files' names and contents alone, so the path changes exactly
// when they do. Each file is executable, and links are followed. Left out at any depth are .git,
// .terraform, .DS_Store, __pycache__, states and variable files. The archive is written below
// .terraform when a run or an export needs it, also when a saved plan is applied elsewhere.
func Archive(s *Scope, dir string) String { return from[String](s.open().ArchiveDir(dir)) }

// ArchiveFS is [Archive] for a file system, such as an [embed.FS].
func ArchiveFS(s *Scope, files fs.FS) String {
	return from[String](s.open().Archive(files, "the file system"))
}
