password = ENV.fetch("PASSWORD")
