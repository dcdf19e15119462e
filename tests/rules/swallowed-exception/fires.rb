begin
  mailer.send(invoice)
rescue StandardError
end
