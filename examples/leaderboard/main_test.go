package main

func Example() {
	main()
	// Output:
	// 1. finch 610
	// 2. wren 540
	// 3. robin 420
	// swift is number 4, with 150
}
