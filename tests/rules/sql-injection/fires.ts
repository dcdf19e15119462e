function find(db, name) {
  return db.query(`SELECT * FROM users WHERE name = '${name}'`);
}

export function login(prisma: Client, req: Request, email: string) {
  prisma.$queryRawUnsafe(`SELECT * FROM users WHERE email = '${email}'`);
  const { name } = req.body;
  prisma.$executeRawUnsafe("DELETE FROM users WHERE name = " + name);
  return users.createQueryBuilder().where(`email = '${email}'`);
}
