package cloud

import "context"

// Pages makes a call until visit returns no token for a further page. token is
// the field of input that takes it.
func Pages[In, Out, Options any](ctx context.Context, call Call[In, Out, Options], input *In, token **string, visit func(*Out) *string) error {
	for {
		page, err := call(ctx, input)
		if err != nil {
			return err
		}
		if *token = visit(page); *token == nil || **token == "" {
			return nil
		}
	}
}

// All gathers the items of every page.
func All[In, Out, Options, Item any](
	ctx context.Context, call Call[In, Out, Options], input *In, token **string, read func(*Out) ([]Item, *string),
) ([]Item, error) {
	var all []Item
	err := Pages(ctx, call, input, token, func(page *Out) *string {
		items, next := read(page)
		all = append(all, items...)
		return next
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
