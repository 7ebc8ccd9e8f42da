<metric range="1:" gpu_index=0 kernel="a,b"
 # why
></metric>
<metric name=SQ_WAVES,
 TCC_HIT[1]/>
