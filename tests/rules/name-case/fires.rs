struct http_client;

fn parseAll() {}
