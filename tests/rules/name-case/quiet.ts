const MAX_SIZE = 1;
function UserCard() {}
function loadUser() {}
