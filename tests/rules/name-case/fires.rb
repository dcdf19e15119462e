def isEmpty?
end
