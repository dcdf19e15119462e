def archive(folder)
  system("tar cf backup.tar #{folder}")
end
