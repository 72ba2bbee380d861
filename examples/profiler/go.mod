module example.com/profiler

go 1.26.0

tool github.com/cpyshim/cpyshim/gen/cmd/cpyshim

require github.com/google/pprof v0.0.0-20261118010117-084b33a85f63

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	github.com/cpyshim/cpyshim v0.0.0 // indirect
	github.com/kballard/go-shellquote v0.0.0-20180428030007-95032a82bc51 // indirect
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/tools v0.53.0 // indirect
)

replace github.com/cpyshim/cpyshim => ../..
