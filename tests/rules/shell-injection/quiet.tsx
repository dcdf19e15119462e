function archive(folder) {
  execFileSync("tar", ["cf", "backup.tar", folder]);
  return PATTERN.exec(`name ${folder}`);
}
