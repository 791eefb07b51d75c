package main

func Example() {
	main()
	// Output:
	// worker-1 took "resize photo" and died
	// "resize photo" is waiting again
	// worker-2 did "resize photo"
	// worker-2 did "send receipt"
	// worker-2 did "build report"
}
