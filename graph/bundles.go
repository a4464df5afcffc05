package graph

import (
	"interlock/graph/model"
	"interlock/server/fault"
	"interlock/server/policy"
)

func bundleFiles(list []model.BundleFileInput) (policy.Files, error) {
	files := policy.Files{}
	for _, file := range list {
		if _, repeated := files[file.Name]; repeated {
			return nil, fault.Invalid("files", "%.100q appears more than once", file.Name)
		}
		files[file.Name] = file.Content
	}
	return files, nil
}

func listFiles(files policy.Files) (list []model.BundleFile) {
	for _, name := range files.Names() {
		list = append(list, model.BundleFile{Name: name, Content: files[name]})
	}
	return list
}
