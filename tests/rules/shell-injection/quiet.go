package shop

func archive(folder string) {
	exec.Command("tar", "cf", "backup.tar", folder)
}
