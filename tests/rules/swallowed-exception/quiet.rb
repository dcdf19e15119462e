begin
  mailer.send(invoice)
rescue *tolerated
end

begin
  mailer.send(invoice)
rescue Timeout::Expired
end
