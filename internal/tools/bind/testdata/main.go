// This program runs in a module of its own, beside the generated package.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"example.com/outside/shop"
	"github.com/bromovm/bromo"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func main() {
	ctx := context.Background()
	vm := must(bromo.New(ctx, bromo.Config{ClassPath: os.Args[1:]}))
	defer vm.Close()
	s, item := must(shop.NewShopString(ctx, vm, "Ana")), must(shop.NewShopItem(ctx, vm, 5))
	fmt.Println(must(s.Owner(ctx)), s.SetOwner(ctx, "Bo"), must(s.Owner(ctx)), must(shop.ShopMaxItems(ctx, vm)))
	fmt.Println(s.AddItemArray(ctx, item, item), s.Add(ctx, 8), must(must(s.Items(ctx))[2].Cents(ctx)), must(item.Name(ctx)))
	free := must(shop.ImplementShopPriced(ctx, vm, func() int64 { return 21 }))
	fmt.Println(must(shop.ShopTwice(ctx, vm, item)), must(shop.ShopTwice(ctx, vm, free)))
	fmt.Println(must(shop.ShopDescribe(ctx, vm, 1, shop.ShopSizeExtraLarge, "x")))
	fmt.Println(must(shop.ShopRead(ctx, vm, strings.NewReader("hi"))), must(s.ObjectMethod(ctx)))
	fmt.Println(len(must(s.BySize(ctx, shop.ShopSizeSmall))[shop.ShopSizeSmall]), must(s.Opened(ctx, time.Minute)).Unix())
	greeter := must(shop.ExtendShopGreeter(ctx, vm, map[string]any{"word": func() string { return "halo" }}))
	fmt.Println(must(must(s.BoxedOwner(ctx)).Get(ctx))+"b", must(greeter.Greet(ctx)))
	fmt.Println(must(shop.OddFuncInitPanic(ctx, vm)))
}
