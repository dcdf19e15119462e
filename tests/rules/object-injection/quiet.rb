def cart
  Marshal.load(cookies.signed[:cart])
end
