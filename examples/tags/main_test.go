package main

func Example() {
	main()
	// Output:
	// vegan and quick: [dal salad]
	// vegan or spicy: [dal goulash salad]
	// quick but not spicy: [omelet salad]
}
