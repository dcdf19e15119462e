function load_user() {}
