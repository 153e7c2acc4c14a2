// One step of seeded diffusion. Beyond the border S repeats, so whatever weight lies there multiplies 0.
// Both ends of an edge spell its difference alike, so that it is worked out once, and each term is a multiply-add.
float here = AT(S, 0, 0, 0);
float flow = AT(east, 0, 0, 0) * (AT(S, 1, 0, 0) - here) - AT(east, -1, 0, 0) * (here - AT(S, -1, 0, 0));
#if FR_RANK > 1
flow = flow + AT(south, 0, 0, 0) * (AT(S, 0, 1, 0) - here) - AT(south, 0, -1, 0) * (here - AT(S, 0, -1, 0));
#endif
#if FR_RANK > 2
flow = flow + AT(below, 0, 0, 0) * (AT(S, 0, 0, 1) - here) - AT(below, 0, 0, -1) * (here - AT(S, 0, 0, -1));
#endif
next = I >= low && I < high ? here + flow : 0.0;
