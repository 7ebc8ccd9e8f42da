<gfx9><metric name=A block=SQ event=4></metric></gfx9>
<gfx908_expr base=gfx9><metric name=B expr=sum(A,16)/SQ_WAVES></metric></gfx908_expr>
