def define(params)
  class_eval("def run(#{params}); end")
end
