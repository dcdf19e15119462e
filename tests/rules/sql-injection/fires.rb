def find(name)
  User.find_by_sql("SELECT * FROM users WHERE name = '#{name}'")
end

def search
  User.where("name = '#{params[:name]}'")
end
