package infra

// File reads a UTF-8 file when the plan is made. A relative path starts in the working directory.
func File[P Text](path P) String { return call[String]("file", path) }

// FileBase64 reads any file, as base64.
func FileBase64[P Text](path P) String { return call[String]("filebase64", path) }

// FileExists reports whether there is a file at the path.
func FileExists[P Text](path P) Bool { return call[Bool]("fileexists", path) }

// FileSet returns the set of files in dir that match a pattern such as "**/*.html", relative to dir.
func FileSet[D, P Text](dir D, pattern P) List[String] {
	return call[List[String]]("fileset", dir, pattern)
}

// FileMD5 returns a file's hash in hexadecimal.
func FileMD5[P Text](path P) String { return call[String]("filemd5", path) }

// FileSHA1 returns a file's hash in hexadecimal.
func FileSHA1[P Text](path P) String { return call[String]("filesha1", path) }

// FileSHA256 returns a file's hash in hexadecimal.
func FileSHA256[P Text](path P) String { return call[String]("filesha256", path) }

// FileBase64SHA256 returns a file's hash in base64.
func FileBase64SHA256[P Text](path P) String { return call[String]("filebase64sha256", path) }

// Basename returns the last part of a path.
func Basename[P Text](path P) String { return call[String]("basename", path) }

// Dirname returns all but the last part of a path.
func Dirname[P Text](path P) String { return call[String]("dirname", path) }

// PathExpand replaces a leading "~" with the home directory.
func PathExpand[P Text](path P) String { return call[String]("pathexpand", path) }
