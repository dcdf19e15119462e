def empty?
end
