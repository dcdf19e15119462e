def find(name)
  User.find_by_sql(["SELECT * FROM users WHERE name = ?", name])
end

def search(params)
  User.where("name = ?", params[:name]).where("age > #{params[:age].to_i}")
end
