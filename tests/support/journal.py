def pages_committed(database):
    with database.reading() as tx:
        return tx.db.exec_driver_sql("SELECT count(*) FROM settle_results WHERE name = 'read_page'").scalar()
