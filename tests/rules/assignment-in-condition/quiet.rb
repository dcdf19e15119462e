def name_of(id)
  if user = find(id)
    user.name
  end
end
