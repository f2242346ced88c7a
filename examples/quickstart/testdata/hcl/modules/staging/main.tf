# Corbel generated modules/staging/main.tf. Change the Go program, not this file.

resource "files_directory" "public" {
  path = "public"
}

resource "files_file" "page" {
  content = "<h1>Hello from staging</h1>\n"
  path    = "${files_directory.public.path}/index.html"
}
