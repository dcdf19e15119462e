function archive(folder) {
  execSync(`tar cf backup.tar ${folder}`);
}
