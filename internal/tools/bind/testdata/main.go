// This program runs in a module of its own, beside the generated package.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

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
	fmt.Println(s.AddShopItemArray(ctx, item, item), s.AddLong(ctx, 8), must(must(s.Items(ctx))[2].Cents(ctx)), must(item.Name(ctx)))
	free := must(shop.ImplementShopPriced(ctx, vm, func() int64 { return 21 }))
	fmt.Println(must(shop.ShopTwice(ctx, vm, item.AsShopPriced())), must(shop.ShopTwice(ctx, vm, free)))
	fmt.Println(must(shop.ShopDescribe(ctx, vm, 1, must(shop.ShopSizeExtraLarge(ctx, vm)), "x")))
	fmt.Println(must(shop.ShopRead(ctx, vm, strings.NewReader("hi"))), must(s.ObjectMethod(ctx)))
	fmt.Println(must(shop.OddFuncInitPanic(ctx, vm)))
}
