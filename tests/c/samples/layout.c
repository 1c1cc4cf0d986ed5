#include <stdio.h>
/* café  */

int
main (void)
{  
	int a = 1 ;  int b=2; /* x */ int c = 3; 	
   
	if (a) /* why */
	  { // open
	    b += \
 a; }  /* close */
	else // other
	  b--;
	do { c++; } /* more */ while (c < 5 /* limit */);
	printf ("%d é \
%d\n", // first
	        b, c);
	return 0;
}