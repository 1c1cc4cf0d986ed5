void shadow_move(int how, const void *address, long size);
void shadow_clause(int how, const void *address, long size);
void shadow_launch(void), shadow_open(void), shadow_close(void);
