// maven: org.hsqldb:hsqldb:2.7.4
import java.sql.*;

/** Loads two tables in memory, and joins and groups them. */
class Work {
    static Object round() throws SQLException {
        var random = new java.util.Random(1);
        try (var db = DriverManager.getConnection("jdbc:hsqldb:mem:shop;shutdown=true"); var sql = db.createStatement()) {
            sql.execute("create table goods (id int primary key, name varchar(60))");
            sql.execute("create table sales (id int primary key, good int references goods, amount decimal(9, 2))");
            var good = db.prepareStatement("insert into goods values (?, ?)");
            var sale = db.prepareStatement("insert into sales values (?, ?, ?)");
            for (int i = 0; i < 20_000; i++) {
                if (i % 10 == 0) {
                    good.setInt(1, i / 10);
                    good.setString(2, Rounds.prose(random, 2));
                    good.execute();
                }
                sale.setInt(1, i);
                sale.setInt(2, random.nextInt(i / 10 + 1));
                sale.setBigDecimal(3, java.math.BigDecimal.valueOf(random.nextInt(10_000), 2));
                sale.execute();
            }
            var rows = sql.executeQuery("select name, sum(amount) total from goods join sales on goods.id = good group by name order by total, name");
            int hash = 0;
            while (rows.next()) hash = 31 * hash + (rows.getString(1) + rows.getBigDecimal(2)).hashCode();
            return hash;
        }
    }
}
