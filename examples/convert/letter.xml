<letter><to>Ada</to><text>The engine works.</text></letter>
