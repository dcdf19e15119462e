package shop

func archive(folder string) {
	exec.Command("sh", "-c", "tar cf backup.tar "+folder)
}
