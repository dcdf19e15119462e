function find(db, table, name) {
  return db.query(`SELECT * FROM ${table} WHERE name = ?`, [name]);
}

export function login(prisma: Client, email: string, role: Role, req: Request) {
  prisma.$queryRaw`SELECT * FROM users WHERE email = ${email}`;
  prisma.$queryRaw(Prisma.sql`SELECT * FROM users WHERE email = ${email}`);
  prisma.$queryRawUnsafe(`SELECT * FROM users WHERE role = '${role}' AND email = $1`, email);
  prisma.$queryRawUnsafe(`SELECT * FROM users WHERE id = ${Number(req.params.id)}`);
  return http.get(`/users?email=${email}`);
}
