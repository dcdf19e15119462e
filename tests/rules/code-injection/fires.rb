def total
  eval(params[:formula])
end
