// One step of smoothing: the flux over the far edge comes in, and that over the near edge goes out.
float flow = AT(east, 0, 0, 0) - AT(east, -1, 0, 0);
#if FR_RANK > 1
flow += AT(south, 0, 0, 0) - AT(south, 0, -1, 0);
#endif
#if FR_RANK > 2
flow += AT(below, 0, 0, 0) - AT(below, 0, 0, -1);
#endif
next = I + flow;
