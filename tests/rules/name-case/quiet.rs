#[no_mangle]
fn parseAll() {}

fn read_all() {}
