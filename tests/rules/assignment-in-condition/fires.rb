def admin?(user)
  return true if user.level = 1
  false
end
